"""The control nodes."""

from fastapi import APIRouter

from vmq.api.calls import ByAdmin
from vmq.api.routes.data import NoArguments
from vmq.control.monitoring import nodes
from vmq.model.views.nodes import NodeProcessView

router = APIRouter(tags=["control nodes"])


@router.get("/nodes")
def list_nodes(call: ByAdmin) -> list[NodeProcessView]:
    with call.read() as tx:
        return nodes.list_processes(tx)


@router.delete("/nodes/{node}", status_code=204)
def forget_node(call: ByAdmin, node: str, _: NoArguments | None = None) -> None:
    with call.write() as tx:
        nodes.forget(tx, node)
