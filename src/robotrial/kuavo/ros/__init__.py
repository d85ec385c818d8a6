"""ROS 1, on the system's own rospy. Nothing here imports it until it is used."""
