"""Policies over WebSocket: the codec, the dialects, the clients and the server."""
