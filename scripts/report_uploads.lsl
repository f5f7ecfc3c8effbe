// Put this in a prim with the uploaded textures, sculpt maps and models, and touch it.
// In OpenSimulator, also link the rezzed models to that prim: only there does a script learn a mesh's own UUID.
// Copy what it says into a file for `farshore uploads record`.

string GRID = ""; // OpenSimulator does not tell its grid's name. Write it here, or the server's host name stands for it.

integer MESH_ASSET = 49; // the type of a mesh that OpenSimulator keeps as an item of its own
integer SCULPT_KIND_BITS = 7;
integer MESH_KIND = 5;

string grid_name()
{
    if (GRID != "") return GRID;
    if (llGetEnv("grid") != "") return llGetEnv("grid");
    return llGetSimulatorHostname();
}

report(string name, string uuid, string type)
{
    llOwnerSay("[" + llList2Json(JSON_OBJECT,
        ["asset_name", name, "asset_uuid", uuid, "asset_type", type, "grid", grid_name()]) + "]");
    llSleep(0.05); // chat is throttled
}

report_item(string name)
{
    integer number = llGetInventoryType(name);
    string type = "other";
    if (number == INVENTORY_TEXTURE) type = "texture";
    if (number == INVENTORY_OBJECT) type = "object"; // Its key is not that of the mesh in it.
    if (number == MESH_ASSET) type = "mesh";
    // The key is all zeros unless you have full permissions on the item.
    if (number != INVENTORY_SCRIPT) report(name, (string)llGetInventoryKey(name), type);
}

report_mesh(integer link)
{
    list shape = llGetLinkPrimitiveParams(link, [PRIM_TYPE]);
    if (llList2Integer(shape, 0) != PRIM_TYPE_SCULPT) return;
    if ((llList2Integer(shape, 2) & SCULPT_KIND_BITS) != MESH_KIND) return;
    report(llGetLinkName(link), llList2String(shape, 1), "mesh");
}

default
{
    touch_start(integer touches)
    {
        if (llDetectedKey(0) != llGetOwner()) return;
        integer count = llGetInventoryNumber(INVENTORY_ALL);
        integer index;
        for (index = 0; index < count; ++index) report_item(llGetInventoryName(INVENTORY_ALL, index));

        if (llGetEnv("sim_channel") != "OpenSim") return;
        count = llGetNumberOfPrims();
        if (count == 1) report_mesh(LINK_THIS);
        else for (index = 1; index <= count; ++index) report_mesh(index);
    }
}
