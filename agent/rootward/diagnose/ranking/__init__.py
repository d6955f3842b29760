"""The rules that order the services, judge the result and put it into words."""
