"""The stages of the CPU renderer, one a file. `frame` runs them in the order of MuJoCo's `mjr_render`.

A frame goes: `scene` (read MuJoCo's scene), `draws` (shapes and textures for it), `posing`, `cull`, `raster`
(which triangle is nearest at each sample), `fragments`, `lighting` (of seen triangles only) and `shading`.
Only `stills` keeps any of a picture from one frame to the next.
"""
