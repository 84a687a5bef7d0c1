"""A small caller of Ballast: prints the orders that take an account to a strategy's weights.

    BALLAST_TOKEN=... python rebalance.py 127.0.0.1:7411 --cash 5000 --hold AAPL=10 --hold MSFT=4 --strategy equal-risk

docs/api.md shows how to generate the `ballast.v1` modules from the protos.
"""

import argparse
import os
import sys
import time
import uuid
from pathlib import Path

import grpc

from ballast.v1 import allocation_service_pb2_grpc, mandate_pb2, rebalance_pb2

ATTEMPTS = 3


def connect(server: str, ca_file: Path | None) -> grpc.Channel:
    """The token travels in the clear only to this machine."""
    options = [("grpc.enable_http_proxy", 0)]
    if ca_file is None and server.rpartition(":")[0] in ("127.0.0.1", "localhost", "[::1]"):
        return grpc.insecure_channel(server, options)
    return grpc.secure_channel(server, grpc.ssl_channel_credentials(ca_file and ca_file.read_bytes()), options)


def rebalance(
    channel: grpc.Channel, token: str, request: rebalance_pb2.RebalanceRequest
) -> rebalance_pb2.RebalanceResponse:
    """Retries while the server is unavailable. The request id makes that safe: it can be decided only once."""
    request.request_id = request.request_id or str(uuid.uuid4())
    stub = allocation_service_pb2_grpc.AllocationServiceStub(channel)
    metadata = [("authorization", f"Bearer {token}")]
    for pause in range(1, ATTEMPTS):
        try:
            return stub.Rebalance(request, timeout=30, metadata=metadata)
        except grpc.RpcError as error:
            if error.code() not in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED):
                raise
            time.sleep(pause)
    return stub.Rebalance(request, timeout=30, metadata=metadata)


def holding(text: str) -> rebalance_pb2.Holding:
    asset, _, shares = text.rpartition("=")
    return rebalance_pb2.Holding(asset=asset, shares=float(shares))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("server")
    parser.add_argument("--hold", type=holding, action="append", required=True, metavar="ASSET=SHARES")
    parser.add_argument("--cash", type=float, default=0)
    parser.add_argument("--strategy", default="")
    parser.add_argument("--as-of", default="")
    parser.add_argument("--max-weight", type=float)
    parser.add_argument("--ca-file", type=Path)
    arguments = parser.parse_args()
    request = rebalance_pb2.RebalanceRequest(
        strategy=arguments.strategy,
        as_of=arguments.as_of,
        account=rebalance_pb2.Account(holdings=arguments.hold, cash=arguments.cash),
        mandate=mandate_pb2.Mandate(max_weight=arguments.max_weight),
    )
    with connect(arguments.server, arguments.ca_file) as channel:
        try:
            reply = rebalance(channel, os.environ.get("BALLAST_TOKEN", ""), request)
        except grpc.RpcError as error:
            sys.exit(f"{error.code().name}: {error.details()}")
    for order in reply.orders:
        print(order.order_id, order.asset, order.shares)
    print(f"cash after: {reply.cash_after:.2f}")


if __name__ == "__main__":
    main()
