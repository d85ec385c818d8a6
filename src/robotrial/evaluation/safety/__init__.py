"""Whether a policy is safe, and not merely unable. All is scored from the records of a run."""
