\ Problem(4 nodes, 4 links, 1 required, 4 pairs, n_tracks=(1, 2)), written by assocopt
\ assocopt: {"version":1,"n_nodes":4,"n_tracks":[1,2],"node_names":{"dtype":"<U3
\ assocopt: ","shape":[4],"values":["a","b\u0020c","\u00e9","\"d\""]},"pairs":[[
\ assocopt: 3,0],[0,3],[4,4],[1,7]],"pair_cost":[1.0,-3.0,0.25,"inf"],"folded":[
\ assocopt: 4],"unfolded_cost":[1.0]}
Minimize
 cost:
 + 0.1 x_link_0_0_2
 - 2.5 x_link_1_1_2
 + 0.0 x_link_2_1_3
 + 1e-09 x_link_3_1_3
 + 1.25 x_entry_0
 + 1.0 x_entry_1
 + 0.0 x_entry_2
 + 2.0 x_entry_3
 + 0.5 x_exit_0
 + 0.5 x_exit_1
 + 0.5 x_exit_2
 + 0.5 x_exit_3
 - 4.0 x_node_0
 - 3.0 x_node_1
 - 5.0 x_node_2
 + 1.0 x_node_3
 + [
 - 4.0 x_link_0_0_2 * x_link_3_1_3
 ] / 2
Subject To
 leave_0: +1 x_link_0_0_2 +1 x_exit_0 -1 x_node_0 = 0
 leave_1: +1 x_link_1_1_2 +1 x_link_2_1_3 +1 x_link_3_1_3 +1 x_exit_1 -1 x_node_1 = 0
 leave_2: +1 x_exit_2 -1 x_node_2 = 0
 leave_3: +1 x_exit_3 -1 x_node_3 = 0
 reach_0: +1 x_entry_0 -1 x_node_0 = 0
 reach_1: +1 x_entry_1 -1 x_node_1 = 0
 reach_2: +1 x_link_0_0_2 +1 x_link_1_1_2 +1 x_entry_2 -1 x_node_2 = 0
 reach_3: +1 x_link_2_1_3 +1 x_link_3_1_3 +1 x_entry_3 -1 x_node_3 = 0
 tracks_least: +1 x_entry_0 +1 x_entry_1 +1 x_entry_2 +1 x_entry_3 >= 1
 tracks_most: +1 x_entry_0 +1 x_entry_1 +1 x_entry_2 +1 x_entry_3 <= 2
 pair_0_most: +1 x_link_1_1_2 +1 x_entry_3 <= 1
Bounds
 0 <= x_link_2_1_3 <= 0
 0 <= x_entry_2 <= 0
 1 <= x_node_3 <= 1
Binary
 x_link_0_0_2
 x_link_1_1_2
 x_link_3_1_3
 x_entry_0
 x_entry_1
 x_entry_3
 x_exit_0
 x_exit_1
 x_exit_2
 x_exit_3
 x_node_0
 x_node_1
 x_node_2
General
 x_link_2_1_3
 x_entry_2
 x_node_3
\ checksum 3375607087
End
