# By default rospy replaces the handlers of the whole process. Its faults reach the user as our own errors.
incremental: true
loggers:
  rospy: {level: CRITICAL}
  rosout: {level: CRITICAL}
  xmlrpc: {level: CRITICAL}
