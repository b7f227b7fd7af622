//! Networks, readings and streams as people save them, to and from typed values.
//!
//! ```
//! use gsp_io::Network;
//!
//! let folder = std::env::temp_dir().join("gsp-io-front-page");
//! std::fs::create_dir_all(&folder)?;
//! let (nodes, readings) = (folder.join("nodes.csv"), folder.join("readings.csv"));
//! std::fs::write(&nodes, "Stations\nID;Latitude;Longitude\nBrest;48,4;-4,5\nRennes;48,1;-1,7\n")?;
//! std::fs::write(&readings, "id,value\nRennes,7.5\nBrest,NA\n")?;
//!
//! let network = Network::read(Some(&nodes), None, &[])?;
//! let (found, missing) = gsp_io::read_readings(&readings, network.names())?;
//! assert_eq!((network.names().name(found[0].node), found[0].value, missing), ("Rennes", 7.5, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Every table goes through one reader, which takes commas, semicolons, tabs or spaces, decimal
//! commas, the usual encodings, and titles or comments above the header. What can be read in two
//! ways is refused with the file, the line and the cause.

mod destination;
mod error;
mod names;
mod network;
mod observations;
mod output;
mod readings;
mod state;
mod stream;
mod text;

pub use destination::{check_outputs, is_same_input};
pub use error::Error;
pub use names::Names;
pub use network::{Columns, Network};
pub use observations::{Readings, read_readings};
pub use output::{Output, TableWriter};
pub use readings::{read_nodes_listed, read_signal, read_signals};
pub use state::{read_state, write_state};
pub use stream::{Frame, Stream};
