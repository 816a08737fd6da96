"""For supervisors and load balancers, which have no token."""

from fastapi import APIRouter

router = APIRouter(tags=["health"])


@router.get("/healthz")
async def is_alive() -> dict[str, str]:
    return {"status": "ok"}
