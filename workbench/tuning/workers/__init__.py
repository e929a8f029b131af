"""Running configs in processes, in threads or on a cluster. A worker never imports Optuna."""
