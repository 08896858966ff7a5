//! Running the server: start-up, guards, limits, jobs and crashes.

mod backup;
mod collection;
mod guards;
mod jobs;
mod limits;
mod monitoring;
mod shared_database;
mod socket;
mod startup;
mod steps;
mod webapp;
