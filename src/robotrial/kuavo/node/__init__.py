"""The built-in world behind the topics and services of Kuavo's own simulator."""
