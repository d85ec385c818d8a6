"""Datasets of demonstrations: LeRobot's format without torch, and VLABench's trajectories.

Every module imports in the base install. Only reading or writing a file needs the `data` extra.
"""
