"""The working tree beside a git revision: what an edit did to results, findings, latency and UB use."""
