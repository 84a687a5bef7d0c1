"""Calls as plain JSON, so that one release's answers can be kept and asked of a later build."""

from importlib import import_module
from typing import Any

import grpc
import psycopg
from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.message_factory import GetMessageClass

from harness import Client, Stack

METHODS = {
    method.name: method
    for name in ("allocation", "job", "market_data", "model", "operations")
    for service in import_module(f"ballast.v1.{name}_service_pb2").DESCRIPTOR.services_by_name.values()
    for method in service.methods
}


class Caller:
    """Calls one server as any of several callers, given their tokens' secrets."""

    def __init__(self, address: str, secrets: dict[str, str]) -> None:
        self.channel = Client().connect(address, "").channel
        self.secrets = secrets

    def __call__(self, name: str, request: dict[str, Any], caller: str = "operator") -> dict[str, Any]:
        """The reply with its zero values written out, or {"refused": the status code's name}."""
        method = METHODS[name]
        path = f"/{method.containing_service.full_name}/{name}"
        body = ParseDict(request, GetMessageClass(method.input_type)()).SerializeToString()
        metadata = [("authorization", f"Bearer {self.secrets[caller]}")]
        try:
            if method.client_streaming:
                answer = self.channel.stream_unary(path)(iter([body]), metadata=metadata)
            else:
                answer = self.channel.unary_unary(path)(body, metadata=metadata)
        except grpc.RpcError as error:
            return {"refused": error.code().name}
        reply = GetMessageClass(method.output_type).FromString(answer)
        return MessageToDict(reply, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)


def dashboard_rows(stack: Stack) -> dict[str, list[Any]]:
    """The rows of each view that the dashboards read, in the order of their columns and with times in UTC."""
    views = stack.sql("SELECT viewname FROM pg_views WHERE schemaname = 'dashboards'")
    with psycopg.connect(stack.database_url) as connection:
        connection.execute("SET TIME ZONE 'UTC'")
        return {
            view: [row for (row,) in connection.execute(f"SELECT to_json(v) FROM dashboards.{view} v ORDER BY v")]
            for (view,) in views
        }
