"""Language models behind OpenAI-compatible endpoints: the client, and the planner and guard built on it."""
