"""A Python process with this folder on its path can neither look up nor reach another host."""

import sys


def refuse_other_hosts(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto"):
        host = arguments[1][0]
    else:
        return
    if host != "127.0.0.1":
        raise PermissionError("tests stay on loopback")


sys.addaudithook(refuse_other_hosts)
