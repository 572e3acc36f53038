"""Readings of this machine: its clock, batteries, thermal zones and disks."""
