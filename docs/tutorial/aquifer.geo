// A valley aquifer, in metres, with a river along its western side.
size = 110;
Point(1) = {0, 0, 0, size};
Point(2) = {1500, 100, 0, size};
Point(3) = {2000, 600, 0, size};
Point(4) = {1600, 1150, 0, size};
Point(5) = {0, 1200, 0, size};
Point(6) = {150, 600, 0, size};
Line(1) = {1, 2};
Spline(2) = {2, 3, 4};
Line(3) = {4, 5};
Spline(4) = {5, 6, 1};
Curve Loop(1) = {1, 2, 3, 4};
Plane Surface(1) = {1};

Physical Surface("aquifer") = {1};
Physical Curve("river") = {4};
