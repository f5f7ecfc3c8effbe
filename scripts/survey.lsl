// Wear or rez this in a region, and touch it. It says the heights of the ground at every 4 m.
// Copy what it says into a .json file for `farshore import`. The chat's own prefixes may stay.

integer SAMPLES = 65;
float STEP = 4.0;
string DIGITS = "0123456789ABCDEF";

say(string text)
{
    llOwnerSay("farshore|" + text);
    llSleep(0.05); // chat is throttled
}

float ground(integer x, integer y)
{
    vector place = <x * STEP, y * STEP, 0.0>;
    // The far edges belong to the neighbours.
    if (place.x > 255.99) place.x = 255.99;
    if (place.y > 255.99) place.y = 255.99;
    return llGround(place - llGetPos());
}

default
{
    touch_start(integer touches)
    {
        if (llDetectedKey(0) != llGetOwner()) return;
        // The heights are read twice, as all of them would not fit in a script's memory.
        float low = ground(0, 0);
        float high = low;
        integer x;
        integer y;
        for (x = 0; x < SAMPLES; ++x)
        {
            for (y = 0; y < SAMPLES; ++y)
            {
                float height = ground(x, y);
                if (height < low) low = height;
                if (height > high) high = height;
            }
        }
        vector corner = llGetRegionCorner();
        string head = llList2Json(JSON_OBJECT, [
            "grid", llGetEnv("grid"), "name", llGetRegionName(),
            "region_coords", llList2Json(JSON_ARRAY, [(integer)corner.x, (integer)corner.y]),
            "scale", high - low, "offset", low, "water_lev", llWater(ZERO_VECTOR)]);
        say(llGetSubString(head, 0, -2) + ",\"elevs\":[");
        for (x = 0; x < SAMPLES; ++x)
        {
            string column = "";
            for (y = 0; y < SAMPLES; ++y)
            {
                integer value = 0;
                if (high - low > 0.001) value = llFloor(256.0 * (ground(x, y) - low) / (high - low));
                if (value > 255) value = 255;
                if (value < 0) value = 0;
                column += llGetSubString(DIGITS, value / 16, value / 16) + llGetSubString(DIGITS, value % 16, value % 16);
            }
            string ending = ",";
            if (x == SAMPLES - 1) ending = "]}";
            say("\"" + column + "\"" + ending);
        }
    }
}
