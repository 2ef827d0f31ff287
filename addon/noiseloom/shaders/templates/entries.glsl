$functions
float ${prefix}_value($vec3 p, float time)
{
    return $value(p.x, p.y, p.z, time);
}

float ${prefix}_gradient($vec3 p, float time, out $vec3 gradient)
{
    float x, y, z;
    float value = $gradient(p.x, p.y, p.z, time, x, y, z);
    gradient = $vec3(x, y, z);
    return value;
}
@if curl

$vec3 ${prefix}_curl($vec3 p, float time)
{
    float y, z;
    float x = $curl(p.x, p.y, p.z, time, y, z);
    return $vec3(x, y, z);
}
@end
@if normal

$vec3 ${prefix}_normal($vec3 up, $vec3 slope, $vec3 step1, $vec3 step2, $vec3 bend1, $vec3 bend2)
{
    float y, z;
    float x = $normal(
        up.x, up.y, up.z, slope.x, slope.y, slope.z, step1.x, step1.y, step1.z, step2.x, step2.y, step2.z,
        bend1.x, bend1.y, bend1.z, bend2.x, bend2.y, bend2.z, y, z);
    return $vec3(x, y, z);
}

// The recipe's space has Z up, as in Blender. This undoes the turn that a glTF export gives a mesh.
$vec3 ${prefix}_z_up($vec3 p, bool is_y_up)
{
    return is_y_up ? $vec3(p.x, -p.z, p.y) : p;
}

// The value and its gradient in the mesh's own axes.
float ${prefix}_on_mesh($vec3 p, float time, bool is_y_up, out $vec3 gradient)
{
    float value = ${prefix}_gradient(${prefix}_z_up(p, is_y_up), time, gradient);
    gradient = is_y_up ? $vec3(gradient.x, gradient.z, -gradient.y) : gradient;
    return value;
}
@end
