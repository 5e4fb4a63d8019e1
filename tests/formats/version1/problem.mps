* Problem(4 nodes, 4 links, 1 required, 4 pairs, n_tracks=(1, 2)), written by assocopt
* assocopt: {"version":1,"n_nodes":4,"n_tracks":[1,2],"node_names":{"dtype":"<U3
* assocopt: ","shape":[4],"values":["a","b\u0020c","\u00e9","\"d\""]},"pairs":[[
* assocopt: 3,0],[0,3],[4,4],[1,7]],"pair_cost":[1.0,-3.0,0.25,"inf"],"folded":[
* assocopt: 4],"unfolded_cost":[1.0]}
NAME assocopt
ROWS
 N  cost
 E  leave_0
 E  leave_1
 E  leave_2
 E  leave_3
 E  reach_0
 E  reach_1
 E  reach_2
 E  reach_3
 L  tracks
 L  pair_0
COLUMNS
    MARKER 'MARKER' 'INTORG'
    x_link_0_0_2 cost 0.1
    x_link_0_0_2 leave_0 1.0
    x_link_0_0_2 reach_2 1.0
    x_link_1_1_2 cost -2.5
    x_link_1_1_2 leave_1 1.0
    x_link_1_1_2 reach_2 1.0
    x_link_1_1_2 pair_0 1.0
    x_link_2_1_3 cost 0.0
    x_link_2_1_3 leave_1 1.0
    x_link_2_1_3 reach_3 1.0
    x_link_3_1_3 cost 1e-09
    x_link_3_1_3 leave_1 1.0
    x_link_3_1_3 reach_3 1.0
    x_entry_0 cost 1.25
    x_entry_0 reach_0 1.0
    x_entry_0 tracks 1.0
    x_entry_1 cost 1.0
    x_entry_1 reach_1 1.0
    x_entry_1 tracks 1.0
    x_entry_2 cost 0.0
    x_entry_2 reach_2 1.0
    x_entry_2 tracks 1.0
    x_entry_3 cost 2.0
    x_entry_3 reach_3 1.0
    x_entry_3 tracks 1.0
    x_entry_3 pair_0 1.0
    x_exit_0 cost 0.5
    x_exit_0 leave_0 1.0
    x_exit_1 cost 0.5
    x_exit_1 leave_1 1.0
    x_exit_2 cost 0.5
    x_exit_2 leave_2 1.0
    x_exit_3 cost 0.5
    x_exit_3 leave_3 1.0
    x_node_0 cost -4.0
    x_node_0 leave_0 -1.0
    x_node_0 reach_0 -1.0
    x_node_1 cost -3.0
    x_node_1 leave_1 -1.0
    x_node_1 reach_1 -1.0
    x_node_2 cost -5.0
    x_node_2 leave_2 -1.0
    x_node_2 reach_2 -1.0
    x_node_3 cost 1.0
    x_node_3 leave_3 -1.0
    x_node_3 reach_3 -1.0
    MARKER 'MARKER' 'INTEND'
RHS
    right_side tracks 2
    right_side pair_0 1
RANGES
    row_range tracks 1
BOUNDS
 UP bound x_link_0_0_2 1
 UP bound x_link_1_1_2 1
 UP bound x_link_2_1_3 0
 UP bound x_link_3_1_3 1
 UP bound x_entry_0 1
 UP bound x_entry_1 1
 UP bound x_entry_2 0
 UP bound x_entry_3 1
 UP bound x_exit_0 1
 UP bound x_exit_1 1
 UP bound x_exit_2 1
 UP bound x_exit_3 1
 UP bound x_node_0 1
 UP bound x_node_1 1
 UP bound x_node_2 1
 UP bound x_node_3 1
 LO bound x_node_3 1
QUADOBJ
    x_link_0_0_2 x_link_3_1_3 -2.0
* checksum 3521455248
ENDATA
