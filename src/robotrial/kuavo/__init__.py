"""Kuavo's configs, messages and rosbags."""
