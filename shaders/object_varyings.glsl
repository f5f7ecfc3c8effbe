// What an object's vertex stage hands on beside the Ground block.
vec3 normal;
vec2 uv;
flat vec4 tint;
flat vec4 extras;   // its layer of object_textures; how much it shines; its run; its kind of alpha
