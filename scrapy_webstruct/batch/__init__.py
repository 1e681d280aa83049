"""Run the spider on a job outside a project, and write the outputs. Private."""
