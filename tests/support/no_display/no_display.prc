# With DISPLAY empty, Panda3D tries the X server :0, which may be the desktop or another test's. This names none.
display-name none
