"""Read and write Blender's data: properties, meshes, modifiers, images and nodes."""
