"""Who is asked what about which text, and the server that asks them."""
