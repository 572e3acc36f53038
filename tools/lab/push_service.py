"""A push service that checks all that ntfy ignores, and fails on request."""

import asyncio
import base64
import json
import re
import threading
import time
from collections import defaultdict
from typing import NamedTuple

from aiohttp import web
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils

SILENCE = "silence"  # in place of a status: take the request and never answer


class Push(NamedTuple):
    name: str
    body: bytes
    headers: dict
    target: str
    status: int | str
    at: float  # by time.monotonic


def check_vapid(authorization, audience):
    """RFC 8292, without the library that signed. Returns the key and the claims."""
    match = re.fullmatch(r"vapid t=([\w-]+\.([\w-]+))\.([\w-]+), ?k=([\w-]{87})", authorization)
    if not match:
        raise ValueError("not a VAPID header")
    signed, claims, signature, key = match.groups()
    raw = _decode(signature)
    if json.loads(_decode(signed.split(".")[0]))["alg"] != "ES256" or len(raw) != 64:
        raise ValueError("not ES256")
    der = utils.encode_dss_signature(int.from_bytes(raw[:32]), int.from_bytes(raw[32:]))
    point = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), _decode(key))
    try:
        point.verify(der, signed.encode(), ec.ECDSA(hashes.SHA256()))
    except InvalidSignature:
        raise ValueError("wrong signature") from None
    claims = json.loads(_decode(claims))
    if claims["aud"] != audience:
        raise ValueError("wrong audience")
    if not 0 < claims["exp"] - time.time() <= 86400:
        raise ValueError("expired, or valid for over a day")
    return key, claims


def _decode(text):
    return base64.urlsafe_b64decode(text + "==")


class PushService:
    """Use in `with`. With `vapid_key` set, it takes pushes from that sender alone."""

    def __init__(self, *, host="127.0.0.1", tls=None, port=0):
        self.vapid_key = None
        self.pushes = []
        self._by_name = defaultdict(list)
        self._answers = {}
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.port = self._call(self._start(tls, port))
        self.url = f"{'https' if tls else 'http'}://{host}:{self.port}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        if not self._loop.is_closed():
            self._call(self._stop())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def endpoint(self, name):
        return f"{self.url}/{name}"

    def answer(self, name, *statuses, **headers):
        """How to answer that endpoint's next valid pushes. The last status stays."""
        self._answers[name] = list(statuses), {k.replace("_", "-"): v for k, v in headers.items()}

    def attempts(self, name):
        return list(self._by_name[name])

    def received(self, name):
        return [push for push in self.attempts(name) if push.status == 201]

    def _call(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _start(self, tls, port):
        self._stopping = asyncio.Event()
        self._runner = web.ServerRunner(web.Server(self._handle, access_log=None))
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", port, ssl_context=tls).start()
        return self._runner.addresses[0][1]

    async def _stop(self):
        self._stopping.set()
        await self._runner.cleanup()

    async def _handle(self, request):
        name, body = request.path[1:], await request.read()
        statuses, headers = self._answers.get(name, ([201], {}))
        status = self._fault(request, body) or (statuses.pop(0) if statuses[1:] else statuses[0])
        push = Push(name, body, dict(request.headers), request.raw_path, status, time.monotonic())
        self.pushes.append(push)
        self._by_name[name].append(push)
        if status == SILENCE:
            await self._stopping.wait()
            return web.Response(status=500)
        return web.Response(status=status, headers=headers if status != 201 else {})

    def _fault(self, request, body):
        try:
            key, _ = check_vapid(request.headers.get("Authorization", ""), self.url)
        except (ValueError, KeyError):
            return 401
        if self.vapid_key not in (None, key):
            return 403
        if len(body) > 4096:
            return 413
        well_formed = (
            request.method == "POST"
            and request.headers.get("TTL", "").isdigit()
            and request.headers.get("Content-Encoding") == "aes128gcm"
            and request.headers.get("Urgency", "normal") in ("very-low", "low", "normal", "high")
        )
        return None if well_formed else 400
