$header

shader_type spatial;

/** How far a value of 1 moves a vertex along its normal. */
uniform float ${prefix}_strength = $strength;
uniform float ${prefix}_time = 0.0;
/** How fast the noise's time runs. At 0 a script can set the time, as for matching collision. */
uniform float ${prefix}_speed = 1.0;
/** Godot's Y is the recipe's Z, as after a glTF export from Blender. */
uniform bool ${prefix}_y_up = true;
uniform vec3 ${prefix}_low_color : source_color = vec3(0.15, 0.13, 0.12);
uniform vec3 ${prefix}_high_color : source_color = vec3(0.95, 0.92, 0.87);
@each uniform $type $name = $start;

varying vec3 ${prefix}_rest;
varying vec3 ${prefix}_up;

$code

void vertex()
{
    ${prefix}_rest = VERTEX;
    ${prefix}_up = normalize(NORMAL);
    float time = ${prefix}_time + ${prefix}_speed * TIME;
    VERTEX += ${prefix}_up * ${prefix}_strength * ${prefix}_value(${prefix}_z_up(VERTEX, ${prefix}_y_up), time);
}

void fragment()
{
    vec3 rest = ${prefix}_rest;
    vec3 up = normalize(${prefix}_up);
    vec3 gradient;
    float value = ${prefix}_on_mesh(rest, ${prefix}_time + ${prefix}_speed * TIME, ${prefix}_y_up, gradient);
    float height = ${prefix}_strength * value;
    vec3 normal = ${prefix}_normal(
        up, ${prefix}_strength * gradient, dFdx(rest), dFdy(rest), height * dFdx(up), height * dFdy(up));
    NORMAL = normalize(mat3(VIEW_MATRIX) * (transpose(inverse(mat3(MODEL_MATRIX))) * normal));
    vec2 range = vec2($low, $high);
    ALBEDO = mix(${prefix}_low_color, ${prefix}_high_color, (value - range.x) / (range.y - range.x));
}
