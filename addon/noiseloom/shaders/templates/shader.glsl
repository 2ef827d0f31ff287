$header

@if uniforms
#ifdef GL_ES
// OpenGL ES has no initial values. Set each of these to the one that it has below.
@each uniform $type $name;
#else
@each uniform $type $name = $start;
#endif

@end
$code
