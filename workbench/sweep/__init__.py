"""A sweep as its user sees it: the search that runs it, and the study that it leaves."""
