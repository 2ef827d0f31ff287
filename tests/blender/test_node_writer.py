import bpy

from noiseloom.blender.data.node_writer import NodeWriter


def test_each_node_stands_left_of_its_users_and_none_is_selected():
    nodes = NodeWriter(bpy.data.node_groups.new("Sums", "GeometryNodeTree"))
    first, other = (nodes.output("ShaderNodeValue") for _ in range(2))
    nodes.add("ShaderNodeMath", nodes.output("ShaderNodeMath", first, other), first)
    nodes.arrange()
    assert all(link.from_node.location.x < link.to_node.location.x for link in nodes.tree.links)
    assert len({node.location[:] for node in nodes.tree.nodes}) == 4
    assert not any(node.select for node in nodes.tree.nodes)
