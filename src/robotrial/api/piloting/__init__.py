"""What `connect` puts between a loop of the user's own and the policy."""
