$header

@each uniform $type $name = $start;
@if uniforms

@end
$code
