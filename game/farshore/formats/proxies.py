"""The proxy that the user's environment or system settings name for an address."""

import urllib.request

import httpx

from farshore.common.errors import FarshoreError

_MAX_PORT = 65535


def proxy_for(url: httpx.URL) -> httpx.Proxy | None:
    """Return the proxy to reach `url` through, if any. A setting that does not apply to it may be anything."""
    settings = urllib.request.getproxies()
    scheme = url.scheme if url.scheme in settings else "all"
    if scheme not in settings or urllib.request.proxy_bypass(url.netloc.decode("ascii")):
        return None
    address = settings[scheme] if "://" in settings[scheme] else f"http://{settings[scheme]}"
    # The message leaves out the setting's value, which may hold a password.
    unusable = FarshoreError(
        f"The proxy setting {scheme.upper()}_PROXY cannot be used. Write it as http://HOST:PORT, https://HOST:PORT "
        "or socks5://HOST:PORT, or unset it."
    )
    try:
        proxy = httpx.Proxy(address)
    except (ValueError, httpx.InvalidURL):
        raise unusable from None
    if not proxy.url.host or not 0 <= (proxy.url.port or 0) <= _MAX_PORT:
        raise unusable
    return proxy
