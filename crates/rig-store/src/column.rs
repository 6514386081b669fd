//! How Rust values are kept in columns.

use std::fmt::Display;
use std::path::Path;
use std::str::FromStr;

use jiff::Timestamp;
use rig_model::Address;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, Value, ValueRef};
use rusqlite::{Row, RowIndex, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A value kept as JSON text.
pub(crate) struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, slot: Assign) -> rusqlite::Result<()> {
        to_json(&self.0)?.into_sql(slot)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

pub(crate) fn to_json(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

/// A value kept as its `Display` text, and read back with `FromStr`.
pub(crate) struct Text<T>(pub T);

impl<T: Display> ToSql for Text<T> {
    fn to_sql(&self, slot: Assign) -> rusqlite::Result<()> {
        self.0.to_string().into_sql(slot)
    }
}

impl<T: FromStr<Err: std::error::Error + Send + Sync + 'static>> FromSql for Text<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_str()?.parse().map(Self).map_err(FromSqlError::other)
    }
}

pub(crate) fn path(path: &Path) -> Text<std::path::Display<'_>> {
    Text(path.display())
}

/// The parameters for `rig = ? AND id = ?`.
pub(crate) fn seat_key(address: &Address) -> [&str; 2] {
    [address.rig.as_str(), address.seat.as_str()]
}

/// All of a row's first `count` columns, as SQLite holds them.
pub(crate) fn raw_values(row: &Row, count: usize) -> rusqlite::Result<Vec<Value>> {
    (0..count).map(|index| row.get(index)).collect()
}

/// A time, kept as milliseconds since 1970.
pub(crate) struct Time(pub Timestamp);

impl Time {
    pub(crate) fn now() -> Self {
        Self(Timestamp::now())
    }
}

impl ToSql for Time {
    fn to_sql(&self, slot: Assign) -> rusqlite::Result<()> {
        self.0.as_millisecond().into_sql(slot)
    }
}

impl FromSql for Time {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Timestamp::from_millisecond(value.as_i64()?).map(Self).map_err(FromSqlError::other)
    }
}

/// Reads [`Json`], [`Text`] and [`Time`] columns. The `maybe_` forms allow NULL.
pub(crate) trait Columns {
    fn column<T: FromSql>(&self, index: impl RowIndex) -> rusqlite::Result<T>;

    fn json<T: DeserializeOwned>(&self, index: impl RowIndex) -> rusqlite::Result<T> {
        self.column(index).map(|Json(value)| value)
    }

    fn maybe_json<T: DeserializeOwned>(&self, index: impl RowIndex) -> rusqlite::Result<Option<T>> {
        Ok(self.column::<Option<_>>(index)?.map(|Json(value)| value))
    }

    fn text<T>(&self, index: impl RowIndex) -> rusqlite::Result<T>
    where
        Text<T>: FromSql,
    {
        self.column(index).map(|Text(value)| value)
    }

    fn maybe_text<T>(&self, index: impl RowIndex) -> rusqlite::Result<Option<T>>
    where
        Text<T>: FromSql,
    {
        Ok(self.column::<Option<_>>(index)?.map(|Text(value)| value))
    }

    fn time(&self, index: impl RowIndex) -> rusqlite::Result<Timestamp> {
        self.column(index).map(|Time(value)| value)
    }

    fn maybe_time(&self, index: impl RowIndex) -> rusqlite::Result<Option<Timestamp>> {
        Ok(self.column::<Option<_>>(index)?.map(|Time(value)| value))
    }
}

impl Columns for Row<'_> {
    fn column<T: FromSql>(&self, index: impl RowIndex) -> rusqlite::Result<T> {
        self.get(index)
    }
}
