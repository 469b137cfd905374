"""The environment's proxy for outgoing calls. httpx's own look-up fails on `NO_PROXY=fd00::/8`."""

from urllib.request import getproxies, proxy_bypass

import httpx


def proxy_for(url: httpx.URL) -> str | None:
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(url.netloc.decode()) or proxy_bypass(url.host):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
