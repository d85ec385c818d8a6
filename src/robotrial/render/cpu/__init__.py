"""The stages of the CPU renderer, one a file. `passes` runs them in the order of MuJoCo's `mjr_render`.

A frame goes: `scene` (read MuJoCo's scene), `draws` (shapes and textures for it), `cull`, `raster` (which
triangle is nearest at each sample), `fragments`, `lighting` (of seen triangles only), `shading`, `compose`.
No picture data outlives a frame, so a frame cannot depend on those before it.
"""
