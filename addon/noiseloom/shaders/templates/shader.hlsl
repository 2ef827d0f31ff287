$header

#ifndef ${prefix}_included
#define ${prefix}_included

@if uniforms
// Unity ignores these initial values. Set them on the material.
@each uniform $type $name = $start;

@end
$code

// For a Custom Function node named ${prefix}_noise, in Unity's Shader Graph.
void ${prefix}_noise_float(float3 Position, float Time, out float Value, out float3 Gradient)
{
    Value = ${prefix}_gradient(Position, Time, Gradient);
}

#endif
