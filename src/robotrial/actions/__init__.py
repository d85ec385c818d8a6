"""What happens between an environment and a policy: pictures on the way in, actions on the way out."""
