// Put this in a prim with the uploaded textures and meshes, and touch it.
// Copy what it says into a file for `farshore uploads record`.

default
{
    touch_start(integer touches)
    {
        if (llDetectedKey(0) != llGetOwner()) return;
        string grid = llGetEnv("grid");
        integer count = llGetInventoryNumber(INVENTORY_ALL);
        integer index;
        for (index = 0; index < count; ++index)
        {
            string name = llGetInventoryName(INVENTORY_ALL, index);
            if (name != llGetScriptName())
            {
                // The key is all zeros unless you have full permissions on the item.
                string report = llList2Json(JSON_OBJECT,
                    ["asset_name", name, "asset_uuid", llGetInventoryKey(name), "grid", grid]);
                llOwnerSay("[" + report + "]");
                llSleep(0.05); // chat is throttled
            }
        }
    }
}
