"""Running a policy on a Kuavo, or on a simulator of one, from Kuavo's own config."""
