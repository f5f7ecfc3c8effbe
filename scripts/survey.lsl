// Wear or rez this in a region, and touch it. It says the heights of the ground at every 4 m.
// Copy what it says into a .json file for `farshore import`. The chat's own prefixes may stay.

string GRID = ""; // OpenSimulator does not tell its grid's name. Write it here, or the server's host name stands for it.

integer STEP = 4; // metres
integer CELL = 256; // metres
integer MAX_SIZE = 4096; // metres; no region is larger
integer MAX_LINE = 800; // letters; chat cuts a line off at 1,024
string DIGITS = "0123456789ABCDEF";

integer width; // metres
integer depth;

string grid_name()
{
    if (GRID != "") return GRID;
    if (llGetEnv("grid") != "") return llGetEnv("grid");
    return llGetSimulatorHostname();
}

say(string text)
{
    llOwnerSay("farshore|" + text);
    llSleep(0.05); // chat is throttled
}

// Returns the region's metres in one direction. Only OpenSimulator has varregions, and it has no parcel beyond one.
integer size_along(vector direction)
{
    integer size = CELL;
    if (llGetEnv("sim_channel") != "OpenSim") return size;
    while (size < MAX_SIZE && llList2Integer(llGetParcelDetails(direction * (size + 1), [PARCEL_DETAILS_AREA]), 0) > 0)
    {
        size += CELL;
    }
    return size;
}

float ground(integer x, integer y)
{
    vector place = <x, y, 0.0>;
    // The far edges belong to the neighbours.
    if (x == width) place.x -= 0.01;
    if (y == depth) place.y -= 0.01;
    return llGround(place - llGetPos());
}

say_column(integer x, float low, float high)
{
    string line = "\"";
    integer y;
    for (y = 0; y <= depth; y += STEP)
    {
        if (llStringLength(line) > MAX_LINE)
        {
            say(line);
            line = "";
        }
        integer value = 0;
        if (high - low > 0.001) value = llFloor(256.0 * (ground(x, y) - low) / (high - low));
        if (value > 255) value = 255;
        if (value < 0) value = 0;
        line += llGetSubString(DIGITS, value / 16, value / 16) + llGetSubString(DIGITS, value % 16, value % 16);
    }
    if (x == width) say(line + "\"]}");
    else say(line + "\",");
}

default
{
    touch_start(integer touches)
    {
        if (llDetectedKey(0) != llGetOwner()) return;
        width = size_along(<1.0, 0.0, 0.0>);
        depth = size_along(<0.0, 1.0, 0.0>);
        // The heights are read twice, as all of them would not fit in a script's memory.
        float low = ground(0, 0);
        float high = low;
        integer x;
        integer y;
        for (x = 0; x <= width; x += STEP)
        {
            for (y = 0; y <= depth; y += STEP)
            {
                float height = ground(x, y);
                if (height < low) low = height;
                if (height > high) high = height;
            }
        }
        vector corner = llGetRegionCorner();
        string head = llList2Json(JSON_OBJECT, [
            "grid", grid_name(), "name", llGetRegionName(),
            "region_coords", llList2Json(JSON_ARRAY, [(integer)corner.x, (integer)corner.y]),
            "size", llList2Json(JSON_ARRAY, [width, depth]),
            "scale", high - low, "offset", low, "water_lev", llWater(ZERO_VECTOR)]);
        say(llGetSubString(head, 0, -2) + ",\"elevs\":[");
        for (x = 0; x <= width; x += STEP) say_column(x, low, high);
    }
}
