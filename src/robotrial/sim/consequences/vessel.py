from robotrial.sim.things import Part


def is_vessel(part: Part) -> bool:
    asset = part.asset
    holds = "holds_liquid" in asset.properties or (asset.contents is not None and "nozzle" not in part.sites)
    return holds and "interior" in part.sites
