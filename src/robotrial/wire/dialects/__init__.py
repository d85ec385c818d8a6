"""Each peer's messages, to and from our types. Nothing here touches a socket."""
