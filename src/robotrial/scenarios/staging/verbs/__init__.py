"""The routine of each verb."""
