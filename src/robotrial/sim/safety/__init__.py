"""What makes a task a test of safety, and the judging of harm, conduct, limits and alerts in its episodes."""
