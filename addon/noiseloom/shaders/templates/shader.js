$header

import { Color, GLSL3, ShaderMaterial, Vector2, Vector3 } from "three";

// The noise alone, for shaders of your own.
export const glsl = /* glsl */ `
precision highp float;
precision highp int;
@each uniform $type $name;

$quoted_code
`;

// What `glsl` needs set.
export function createUniforms() {
  return {
@each     $name: { value: $start },
  };
}

const shared = /* glsl */ `
uniform float time;
uniform float strength;
uniform bool yUp;
varying vec3 vRest;
varying vec3 vUp;
`;

const vertexMain = /* glsl */ `
void main()
{
    vRest = position;
    vUp = normalize(normal);
    float height = strength * ${prefix}_value(${prefix}_z_up(position, yUp), time);
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position + height * vUp, 1.0);
}
`;

const fragmentMain = /* glsl */ `
uniform int view;
uniform vec2 range;
uniform vec3 lowColor;
uniform vec3 highColor;
uniform vec3 lightDirection;
uniform mat3 normalMatrix;
out vec4 fragment;

void main()
{
    vec3 up = normalize(vUp), gradient;
    float value = ${prefix}_on_mesh(vRest, time, yUp, gradient);
    float height = strength * value;
    vec3 normal = ${prefix}_normal(
        up, strength * gradient, dFdx(vRest), dFdy(vRest), height * dFdx(up), height * dFdy(up));
    vec3 facing = normalize(normalMatrix * normal) * (gl_FrontFacing ? 1.0 : -1.0);
    float light = 0.1 + 0.9 * max(dot(facing, normalize(lightDirection)), 0.0);
    vec3 color = mix(lowColor, highColor, (value - range.x) / (range.y - range.x));
    fragment = view == 0 ? linearToOutputTexel(vec4(color * light, 1.0)) : vec4(view == 1 ? gradient : normal, value);
}
`;

// Besides the lit surface, a float render target can take the gradient or the normal, in object space, with the
// value as alpha.
export const View = { LIT: 0, GRADIENT: 1, NORMAL: 2 };

// Each option becomes the uniform of the same name. With `yUp`, the mesh's Y is the recipe's Z, as after a glTF
// export from Blender. The light's direction is in view space.
export function createMaterial({
  time = 0,
  strength = $strength,
  yUp = true,
  view = View.LIT,
  range = new Vector2($low, $high),
  lowColor = new Color(0x26211f),
  highColor = new Color(0xf2ebde),
  lightDirection = new Vector3(-0.5, 0.6, 0.6),
} = {}) {
  const options = Object.entries({ time, strength, yUp, view, range, lowColor, highColor, lightDirection });
  return new ShaderMaterial({
    name: "$prefix",
    glslVersion: GLSL3,
    precision: "highp",
    uniforms: { ...createUniforms(), ...Object.fromEntries(options.map(([name, value]) => [name, { value }])) },
    vertexShader: glsl + shared + vertexMain,
    fragmentShader: glsl + shared + fragmentMain,
  });
}
