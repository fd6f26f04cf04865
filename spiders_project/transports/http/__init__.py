"""The network, through aiohttp."""
