"""Templates."""

from fastapi import APIRouter

from vmq.api.calls import ByUser
from vmq.api.routes.data import NoArguments
from vmq.control.catalog import templates
from vmq.model.views.templates import TemplateView

router = APIRouter(tags=["templates"])


@router.get("/templates")
def list_templates(call: ByUser) -> list[TemplateView]:
    with call.read() as tx:
        return templates.list_templates(tx, call.caller)


@router.delete("/templates/{template}", status_code=204)
def remove_template(call: ByUser, template: str, _: NoArguments | None = None) -> None:
    with call.write() as tx:
        templates.remove(tx, call.caller, template)
