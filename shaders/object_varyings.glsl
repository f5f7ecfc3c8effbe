// The members of the Object block, which the vertex stage of an object or a tree hands on beside the Ground block.
vec3 normal;
vec2 uv;
vec2 horizons;        // those of the ground below
flat vec4 tint;
flat vec3 random;     // three numbers from 0 to 1, which differ from run to run
flat vec4 material;   // its layer of object_textures, the share of its colour that shines, its run, and its ALPHA_ kind
