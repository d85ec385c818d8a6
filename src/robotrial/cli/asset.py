"""robotrial asset add"""

from pathlib import Path
from typing import Annotated, Any, cast

from typer import Argument, Option, Typer, echo

asset = Typer(help="Add your own objects to the built-in world.", no_args_is_help=True, rich_markup_mode=None)


@asset.command()
def add(
    path: Annotated[Path, Argument(help="An OBJ, with its MTL and textures beside it, or an MJCF.")],
    name: Annotated[str, Option(metavar="NAME", help="What tasks will call it, such as blue_mug.")],
    scale: Annotated[
        float | None, Option(metavar="M", help="Metres for each unit of the file: 0.001 for mm.")
    ] = None,
    height: Annotated[
        float | None, Option(metavar="M", help="Its height in metres, in place of --scale.")
    ] = None,
    up: Annotated[str, Option(metavar="y|z", help="Which of the file's axes is up.")] = "z",
    mass: Annotated[
        float | None, Option(metavar="KG", help="In kg. Default: the MJCF's, or a guess.")
    ] = None,
    glass: Annotated[bool, Option("--glass", help="Make it clear, and fragile.")] = False,
    english: Annotated[
        str | None, Option(metavar="NOUN", help="Its noun in instructions. Default: its name.")
    ] = None,
    chinese: Annotated[
        str | None, Option(metavar="NOUN", help="Its noun in Chinese. Default: the English.")
    ] = None,
    alias: Annotated[
        list[str] | None, Option(metavar="NAME", help="Another name for it. Repeatable.")
    ] = None,
    properties: Annotated[
        list[str] | None,
        Option(
            "--property",
            metavar="NAME",
            help="Such as sharp, hot, flammable, powered or holds_liquid. Repeatable.",
        ),
    ] = None,
    contents: Annotated[
        str | None, Option(metavar="NAME", help="What it starts full of, such as juice.")
    ] = None,
    fixed: Annotated[bool, Option("--fixed", help="It is furniture, which nothing moves.")] = False,
    folder: Annotated[
        Path | None, Option(metavar="DIR", help="Default: ROBOTRIAL_ASSETS, or your data folder.")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace your asset of that name.")] = False,
) -> None:
    """Import an object, check that it rests and can be lifted, and register it."""
    from robotrial.api.asset import add_asset
    from robotrial.sim.assets.imported import FOLDER_VARIABLE, assets_folder

    added = add_asset(
        path,
        name,
        scale=scale,
        height_m=height,
        up=cast(Any, up),
        mass_kg=mass,
        glass=glass,
        english=english,
        chinese=chinese,
        aliases=alias or (),
        properties=properties or (),
        contents=contents,
        fixed=fixed,
        folder=folder,
        overwrite=overwrite,
    )
    facts = {
        "size": " x ".join(f"{1000 * side_m:.0f}" for side_m in added.size_m) + " mm",
        "mass": f"{added.mass_kg:.3g} kg" + " (a guess: --mass gives the true one)" * added.is_mass_guessed,
        "collision": f"{added.convex_pieces} convex pieces",
        "sites": ", ".join(added.sites),
        "checks": "it compiles"
        if fixed
        else f"it compiles, rests, and is lifted by {', '.join(added.grasps)}",
        "preview": added.preview,
    }
    echo("\n".join([f"Added {added.name}.", *(f"  {label:<10} {fact}" for label, fact in facts.items())]))
    if added.folder.parent.resolve() != assets_folder().resolve():
        echo(f"For tasks to find it, set {FOLDER_VARIABLE} to {added.folder.parent}")
