"""The shade's data and layout rules, as plain code that uses no toolkit, socket or clock."""
